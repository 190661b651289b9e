// All of sunlit's public interface.
#pragma once

#include <sunlit/batch.hpp>
#include <sunlit/difference.hpp>
#include <sunlit/inspect.hpp>
#include <sunlit/load.hpp>
#include <sunlit/map.hpp>
#include <sunlit/query.hpp>
#include <sunlit/render.hpp>
#include <sunlit/save.hpp>
#include <sunlit/solar.hpp>
#include <sunlit/threads.hpp>
