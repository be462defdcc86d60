throw new Error("no driver");
