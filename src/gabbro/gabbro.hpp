// All of Gabbro.
#pragma once

#include <gabbro/batched.hpp>
#include <gabbro/flags.hpp>
#include <gabbro/ilu.hpp>
#include <gabbro/lu.hpp>
#include <gabbro/path.hpp>
#include <gabbro/workspace.hpp>
