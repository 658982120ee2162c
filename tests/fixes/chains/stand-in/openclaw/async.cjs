const sync = require("./sync.cjs");

// Each read takes less time than the one before, so reads that overlap end in the reverse order.
let delay = 20;
const later = (read) => async (target) => {
  const result = read(target);
  await new Promise((resolve) => setTimeout(resolve, Math.max((delay -= 2), 0)));
  return result;
};

exports.reads = sync.reads;
exports.getSessionEntryAsync = later(sync.getSessionEntry);
exports.readSessionUpdatedAtAsync = later(sync.readSessionUpdatedAt);
