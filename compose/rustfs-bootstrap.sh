#!/bin/sh
# Creates the engine's bucket unless it exists. It runs on every start.
set -eu

bucket_request() {
  curl --fail --silent --show-error --max-time 30 --output /dev/null \
    --aws-sigv4 "aws:amz:$S3_REGION:s3" \
    --user "$S3_ACCESS_KEY_ID:$S3_SECRET_ACCESS_KEY" \
    "$@" "$S3_ENDPOINT/$S3_BUCKET"
}

if bucket_request --head 2>/dev/null; then
  echo "Bucket $S3_BUCKET exists."
else
  bucket_request --request PUT
  echo "Created bucket $S3_BUCKET."
fi
