"""The cold tier: an index in Elasticsearch or OpenSearch, through the REST API that they share."""
