/** A path or a port of the board's machine means nothing to a browser elsewhere. */
export const isOnThisMachine = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
