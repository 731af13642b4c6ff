//! One port for the web page, the WebSocket, health, metrics and webhooks.
