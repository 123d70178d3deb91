"""Each function here turns result tables into a `Chart`: its numbers, caption and drawing."""
