"""The formats that Polyglot is measured against: their tools, and a workload in their terms."""
