description: Stops the replace nobody meant.
runtime:
  name: nodejs
  options:
    # Machines that download the pack from Pulumi Cloud need none of its development tools.
    production: true
