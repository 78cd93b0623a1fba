"""The widgets that lessons share."""
