// The list of routes, which is all that the library exports.
#include "route.cuh"

#include <vector>

static std::vector<Route>& all_routes() {
    static std::vector<Route> routes;
    return routes;
}

Routes::Routes(std::initializer_list<Route> routes) {
    all_routes().insert(all_routes().end(), routes);
}

extern "C" [[gnu::visibility("default")]] const Route* route_at(size_t index) {
    return index < all_routes().size() ? &all_routes()[index] : nullptr;
}

extern "C" [[gnu::visibility("default")]] int cub_version() { return CUB_VERSION; }

// A structure is easier to pass from Rust by reference.
extern "C" [[gnu::visibility("default")]] int run_route(const Route* route, const Call* call) {
    return route->run(*call);
}
