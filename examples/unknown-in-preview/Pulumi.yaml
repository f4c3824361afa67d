name: unknown-in-preview
description: A replace that only the preview shows
runtime:
  name: nodejs
  options:
    typescript: false
