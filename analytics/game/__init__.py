"""The guild-formation game of Alvari et al., and the predictions and communities that it gives."""
