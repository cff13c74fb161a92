-- Creates whichever of the engine's databases are missing. It runs on every start.
-- CREATE DATABASE has no IF NOT EXISTS, so psql's \gexec runs each row of this query instead.
SELECT format('CREATE DATABASE %I', wanted)
FROM unnest(ARRAY['registry', 'transcriptstore', 'filestore', 'memorystore']) AS wanted
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = wanted)
\gexec
