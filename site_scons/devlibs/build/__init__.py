"""From a project to a folder of variants, in three stages: `shard`, `library` and `output`."""
