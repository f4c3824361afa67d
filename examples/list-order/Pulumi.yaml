name: list-order
description: A list whose order varies from run to run
runtime:
  name: nodejs
  options:
    typescript: false
