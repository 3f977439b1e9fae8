"""Limits on what one request may bring. The operations page lists them."""

MAX_UPLOAD_BYTES = 4 * 2**30
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_COLUMNS = 20_000
MAX_MODEL_BYTES = 512 * 2**20
MAX_JSON_BYTES = 32 * 2**20

# A job whose plan estimates more than this, on two cores, is refused at submission.
MAX_JOB_SECONDS = 3600
