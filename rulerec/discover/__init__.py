"""What the data holds, found with nothing to set: rules that are real, related items, bundles and the map."""
