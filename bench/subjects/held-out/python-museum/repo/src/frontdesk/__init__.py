"""Business rules for visitor services at the Tallgrass Museum."""
