#include "core/scene/shape_bounds.hpp"

namespace sunlit {
namespace {

Vec3 make_uniform_vector(double value) { return {value, value, value}; }

Bounds compute_extent(const Sphere& sphere) {
    return make_centered_bounds(sphere.centre, make_uniform_vector(sphere.radius));
}
Bounds compute_extent(const Box& box) { return make_centered_bounds(box.centre, box.size / 2); }
Bounds compute_extent(const MengerSponge& sponge) {
    return make_centered_bounds(sponge.centre, make_uniform_vector(sponge.size / 2));
}
Bounds compute_extent(const CustomShape& custom) { return custom.bounds; }

/// Every orbit that starts beyond this radius escapes.
Bounds compute_extent(const Mandelbulb& bulb) {
    return make_centered_bounds(
        bulb.centre, make_uniform_vector(bulb.scale * std::pow(2, 1.0 / (bulb.power - 1))));
}

Bounds compute_extent(const Torus& torus) {
    const Vec3 n = normalize(torus.axis);
    const auto half_extent = [&](double cosine) {
        return torus.major_radius * std::sqrt(std::max(0.0, 1 - cosine * cosine)) +
               torus.minor_radius;
    };
    return make_centered_bounds(torus.centre,
                                {half_extent(n.x), half_extent(n.y), half_extent(n.z)});
}

Bounds compute_extent(const Plane& plane) {
    Bounds box = make_centered_bounds({}, make_uniform_vector(Bounds::infinity));
    for (int axis = 0; axis < 3; ++axis) {
        if (plane.normal[(axis + 1) % 3] == 0 && plane.normal[(axis + 2) % 3] == 0) {
            (plane.normal[axis] > 0 ? box.upper : box.lower)[axis] = plane.point[axis];
        }
    }
    return box;
}

Bounds intersect_bounds(Bounds a, const Bounds& b) {
    for (int axis = 0; axis < 3; ++axis) {
        a.lower[axis] = std::max(a.lower[axis], b.lower[axis]);
        a.upper[axis] = std::min(a.upper[axis], b.upper[axis]);
        if (a.lower[axis] > a.upper[axis]) {
            return {};
        }
    }
    return a;
}

Bounds compute_extent(const Combination& combination) {
    Bounds box = compute_shape_extent(combination.parts[0]);
    if (combination.operation == Operation::subtract) {
        return box;
    }
    for (std::size_t i = 1; i < combination.parts.size(); ++i) {
        const Bounds part = compute_shape_extent(combination.parts[i]);
        if (combination.operation == Operation::intersect) {
            box = intersect_bounds(box, part);
        } else {
            box.grow(part);
        }
    }
    if (combination.operation == Operation::unite) {
        // Each blend swells the surface by up to a quarter of its width, and all by no more than
        // it.
        const Vec3 swelling = make_uniform_vector(
            combination.blend * std::min(1.0, double(combination.parts.size() - 1) / 4));
        box = {box.lower - swelling, box.upper + swelling};
    }
    return box;
}

void grow_by_plane_points(const Shape& shape, Bounds& box) {
    if (const auto* plane = std::get_if<Plane>(&shape.form)) {
        box.grow(make_centered_bounds(plane->point, make_uniform_vector(1)));
    } else if (const auto* combination = std::get_if<Combination>(&shape.form)) {
        for (const Shape& part : combination->parts) {
            grow_by_plane_points(part, box);
        }
    }
}

}  // namespace

Bounds make_centered_bounds(Vec3 center, Vec3 half_sides) {
    return {center - half_sides, center + half_sides};
}

bool is_bounded(const Bounds& box) { return is_finite(box.size()); }

Bounds compute_shape_extent(const Shape& shape) {
    return std::visit([](const auto& form) { return compute_extent(form); }, shape.form);
}

Bounds compute_shape_subject(const Shape& shape) {
    const Bounds extent = compute_shape_extent(shape);
    const auto* combination = std::get_if<Combination>(&shape.form);
    // A union's extent allows for swelling on every side, which would lift it off the ground.
    const bool is_union = combination != nullptr && combination->operation == Operation::unite;
    if (extent.empty() || (is_bounded(extent) && !is_union)) {
        return extent;
    }
    Bounds subject;
    if (combination != nullptr) {
        for (const Shape& part : combination->parts) {
            subject.grow(compute_shape_subject(part));
        }
    }
    return subject;
}

Bounds compute_shape_anchor(const Shape& shape) {
    Bounds box = compute_shape_subject(shape);
    if (box.empty()) {
        grow_by_plane_points(shape, box);
    }
    return box;
}

}  // namespace sunlit
