// Loaded into Node, moves its clock as the file $CLOCK says: [the real time of the jump, its size].
// File times follow, as they would have been stamped by that clock.
const fs = require('node:fs');

const { statSync, utimesSync } = fs;
const RealDate = Date;
const jump = () => JSON.parse(fs.readFileSync(process.env.CLOCK, 'utf8'));
const shifted = (time) => (time >= jump()[0] ? time + jump()[1] : time);

globalThis.Date = class extends RealDate {
  constructor(...args) {
    super(...(args.length > 0 ? args : [Date.now()]));
  }
  static now = () => shifted(RealDate.now());
};
fs.statSync = (...args) => {
  const stats = statSync(...args);
  if (typeof stats?.mtimeMs === 'number') stats.mtimeMs = shifted(stats.mtimeMs);
  return stats;
};
fs.utimesSync = (path, ...times) =>
  utimesSync(path, ...times.map((time) => new RealDate(time - (Date.now() - RealDate.now()))));
