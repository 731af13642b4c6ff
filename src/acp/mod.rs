//! The Agent Client Protocol on stdio, through the gateway.
