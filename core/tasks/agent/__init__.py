"""Agent scenarios: a bounded tool loop, with its choice of tools, SQL, retrieval and answer scored apart."""
