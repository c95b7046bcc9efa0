// Attention as models spell it.

#ifndef GK_LIB_EXPAND_RECOGNIZE_ATTENTIONIDIOMS_H
#define GK_LIB_EXPAND_RECOGNIZE_ATTENTIONIDIOMS_H

#include "Pattern.h"

namespace gk::recognition {

std::vector<Idiom> getAttentionIdioms();

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_ATTENTIONIDIOMS_H
