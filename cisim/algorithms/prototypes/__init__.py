"""Methods that describe data by representatives: centroids, neighbours, boxes."""
