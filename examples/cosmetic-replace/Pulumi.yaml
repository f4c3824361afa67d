name: cosmetic-replace
description: A replace over the case of a string
runtime:
  name: nodejs
  options:
    typescript: false
