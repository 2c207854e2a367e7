"""What `tomlab agreement`, `compare` and `mixed-model` read and print."""
