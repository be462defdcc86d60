const express = require("express");

const units = { s: 1, m: 60, h: 3600 };

exports.seconds = (text) => {
  const match = /^(\d+)([smh])$/.exec(text);
  return match && Number(match[1]) * units[match[2]];
};

exports.app = express().get("/:text", (request, response) => {
  const seconds = exports.seconds(request.params.text);
  response.status(seconds === null ? 400 : 200).json({ seconds });
});
