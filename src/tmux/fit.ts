/** The segment in each of its forms, longest first. */
export const SEGMENT_OPTIONS = ['@ad_status', '@ad_status_1', '@ad_status_2', '@ad_status_3', '@ad_status_4'];

const minus = (a: string, b: string): string => `#{e|-:${a},${b}}`;
/** Without the segment, which would have to be measured to be drawn. */
const widthOfSide = (side: string): string => `#{w:#{T:#{s/@ad_fit/@ad_none/:status-${side}}}}`;
const atMost = (limit: string, value: string): string => `#{?#{e|<:${value},${limit}},${value},${limit}}`;

const COLUMNS = '#{?client_width,#{client_width},999}';
const WINDOWS = '#{w:#{W:#{E:window-status-format} ,#{E:window-status-current-format} }}';
/** Past half of the line, tmux may scroll the list of windows. */
const FOR_WINDOWS = atMost(`#{e|/:${COLUMNS},2}`, WINDOWS);
const BETWEEN_SIDES = [atMost('#{status-left-length}', widthOfSide('left')), widthOfSide('right')].reduce(
  minus,
  COLUMNS,
);

const SHORTEST = `#{${SEGMENT_OPTIONS.at(-1)}}`;
const IS_CUT = `#{&&:#{m:*@ad_fit*,#{status-right}},#{e|<=:${BETWEEN_SIDES},#{w:${SHORTEST}}}}`;
/** tmux cuts the right side from its start, where the most urgent count is. It never cuts what is drawn over the middle. */
const LAST_RESORT = `#{?${IS_CUT},#[align=absolute-centre]${SHORTEST}#[align=right],${SHORTEST}}`;

/**
 * Formats with which tmux itself picks, for each client, the longest form that leaves room for the rest of its
 * status line. So a resize needs no process either.
 */
export const FITTING_FORMATS = {
  '@ad_room': minus(BETWEEN_SIDES, FOR_WINDOWS),
  '@ad_fit': SEGMENT_OPTIONS.map((name) => `#{${name}}`).reduceRight(
    (shorter, form) => `#{?#{e|<:#{w:${form}},#{E:@ad_room}},${form},${shorter}}`,
    LAST_RESORT,
  ),
};
