"""Questions asked of a store on another subject."""
