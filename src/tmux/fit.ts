/** The segment in each of its forms, longest first. */
export const SEGMENT_OPTIONS = ['@ad_status', '@ad_status_1', '@ad_status_2', '@ad_status_3', '@ad_status_4'];

const minus = (a: string, b: string): string => `#{e|-:${a},${b}}`;
/** Without the segment, which would have to be measured to be drawn. */
const widthOfSide = (side: string): string => `#{w:#{T:#{s/@ad_fit/@ad_none/:status-${side}}}}`;
const atMost = (limit: string, value: string): string => `#{?#{e|<:${value},${limit}},${value},${limit}}`;

const COLUMNS = '#{?client_width,#{client_width},999}';
const WINDOWS = '#{w:#{W:#{E:window-status-format} ,#{E:window-status-current-format} }}';
/** Past half of the line, tmux may scroll the list of windows. */
const TAKEN = [
  atMost('#{status-left-length}', widthOfSide('left')),
  widthOfSide('right'),
  atMost(`#{e|/:${COLUMNS},2}`, WINDOWS),
];

/**
 * Formats with which tmux itself picks, for each client, the longest form that leaves room for the rest of its
 * status line. So a resize needs no process either.
 */
export const FITTING_FORMATS = {
  '@ad_room': TAKEN.reduce(minus, COLUMNS),
  '@ad_fit': SEGMENT_OPTIONS.map((name) => `#{${name}}`).reduceRight(
    (shorter, form) => `#{?#{e|<:#{w:${form}},#{E:@ad_room}},${form},${shorter}}`,
  ),
};
