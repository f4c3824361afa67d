runtime: nodejs
