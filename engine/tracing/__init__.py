"""What a run did, as data: recording it, wording it, masking it and replaying it."""
