"""What every other folder stands on: errors, specs, registries, parallel work and output."""
