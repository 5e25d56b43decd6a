/** How each tool is shown, by its name. The server writes this into the page. */
export const TOOLS: Record<string, { label: string; icon: string }>;
