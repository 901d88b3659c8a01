// Jest loads a filter with require.
module.exports = async (paths) => (await import('./groups.js')).withoutGrouped(paths);
