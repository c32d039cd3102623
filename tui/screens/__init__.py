"""The screens, and the dialogs that their keys open."""
