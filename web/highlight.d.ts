// The part of highlight.js that the page uses. Its browser build comes without types.
declare const highlighter: {
  getLanguage(name: string): object | undefined;
  highlight(code: string, options: { language: string }): { value: string };
};
export default highlighter;
