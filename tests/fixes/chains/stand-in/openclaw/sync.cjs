exports.reads = [];

exports.getSessionEntry = ({ sessionKey }) => {
  exports.reads.push(sessionKey);
  if (sessionKey === "throws") throw new Error("unreadable");
  return sessionKey === "missing" ? undefined : { sessionId: `id-${sessionKey}`, updatedAt: sessionKey.length };
};

exports.readSessionUpdatedAt = (target) => exports.getSessionEntry(target)?.updatedAt;
