name: dynamic-outputs
description: A dynamic resource whose outputs omit an input
runtime:
  name: nodejs
  options:
    typescript: false
