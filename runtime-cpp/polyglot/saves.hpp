// Binary saves of objects of every type. Include this beside a generated header. See docs/cpp-model.md.
#ifndef POLYGLOT_SAVES_HPP
#define POLYGLOT_SAVES_HPP

#include "saving/binary.hpp"
#include "saving/loading.hpp"

namespace polyglot {

/// Takes an object or a node, by reference or by any pointer that is not null.
template <class T>
result<std::vector<std::uint8_t>> to_bytes(const T& object) {
    return detail::pack(detail::encoder().save(detail::subject_of(object)));
}

/// A new T or subtype: a `model::ref<T>` for a model type, and otherwise an `owned::root<T>`.
template <class T>
result<detail::loaded<T>> from_bytes(std::span<const std::uint8_t> save) {
    return detail::create_as<T>(detail::unpack(save));
}

/// A failed load changes nothing. `objects` gets those that the save's pointers reach; an `owned::root` has its own.
template <class T>
status load_bytes(T&& object, std::span<const std::uint8_t> save, load_mode mode = load_mode::whole,
                  owned::heap* objects = nullptr) {
    return detail::load_any(object, detail::unpack(save), mode, objects);
}

}  // namespace polyglot

#endif
