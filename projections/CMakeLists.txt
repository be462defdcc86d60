stet_library(stet_projections
  SOURCES agenda.cpp replay.cpp rows.cpp views.cpp
  PUBLIC stet_core stet_events
  PRIVATE stet_rocks)
