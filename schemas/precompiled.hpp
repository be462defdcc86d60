// Parsing these takes longer than compiling most files, so the build and the lint each do it once.

#include <stet/v1/api.pb.h>
#include <stet/v1/commands.pb.h>
#include <stet/v1/history_api.pb.h>
#include <stet/v1/log.pb.h>
#include <stet/v1/operations_api.pb.h>
#include <stet/v1/state.pb.h>
#include <stet/v1/teams_api.pb.h>
#include <algorithm>
#include <chrono>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>
