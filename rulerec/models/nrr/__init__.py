"""The paper's methods: rules mined in each neighborhood, and from everyone."""
