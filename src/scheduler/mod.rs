//! Heartbeats and cron jobs.
