"""Lead sheets that training writes for itself, of the kinds that the corpora lack."""
