#pragma once

#include "stet/v1/common.pb.h"

namespace stet {

inline void add_to(v1::Spend& total, const v1::Spend& more) {
  total.set_usd(total.usd() + more.usd());
  total.set_tokens(total.tokens() + more.tokens());
}

}  // namespace stet
