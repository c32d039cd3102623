"""The user's config: model profiles, named databases, and what they have consented to."""
