// Line drawings, 24 units square.
export const ICONS = {
  overview: "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
  chats: "M4 5h16v11H10l-4 4v-4H4zM8 9h8M8 12h5",
  people: "M12 4a4 4 0 100 8 4 4 0 000-8zM4 20c1-4 4-5 8-5s7 1 8 5",
  memory: "M6 3h12v18l-6-4-6 4z",
  why: "M12 3a6 6 0 00-3 11v3h6v-3a6 6 0 00-3-11zM10 21h4",
  graph:
    "M6 4a2 2 0 100 4 2 2 0 000-4zM19 7a2 2 0 100 4 2 2 0 000-4zM10 16a2 2 0 100 4 2 2 0 000-4zM8 6.5l9 2M6.7 8l2.6 8M17.5 10.5l-6 6",
  style: "M12 3a9 9 0 100 18 9 9 0 000-18zM8 14c2 3 6 3 8 0M9 9v1M15 9v1",
  data: "M12 3l8 3v6c0 4-3 8-8 9-5-1-8-5-8-9V6zM9 12l2 2 4-4",
  settings: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 100 4 2 2 0 000-4zM9 15a2 2 0 100 4 2 2 0 000-4z",
  alert: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 8v5M12 16v.2",
  check: "M5 13l4 4L19 7",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  back: "M14 6l-6 6 6 6",
  down: "M7 10l5 5 5-5",
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  source: "M5 5h14v10h-8l-4 4v-4H5z",
};
