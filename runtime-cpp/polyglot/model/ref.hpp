// Shared ownership of nodes.
#ifndef POLYGLOT_MODEL_REF_HPP
#define POLYGLOT_MODEL_REF_HPP

#include <type_traits>
#include <utility>

namespace polyglot {
namespace model {
class node;
}

namespace detail {
inline void retain(model::node* held) noexcept;
inline void release(model::node* held) noexcept;
}  // namespace detail

namespace model {

/// Keeps a node alive, as its parent does. A node counts its own owners, so any pointer to one can become a `ref`.
template <class T = node>
class ref {
public:
    ref() noexcept = default;
    ref(std::nullptr_t) noexcept {}
    ref(T* held) noexcept : node_(held) { detail::retain(node_); }
    /// From another `ref`, or from a member that holds a child.
    template <class Holder>
        requires requires(const Holder& holder, T*& pointer) { pointer = holder.get(); }
    ref(const Holder& holder) noexcept : ref(static_cast<T*>(holder.get())) {}
    ref(const ref& other) noexcept : node_(other.node_) { detail::retain(node_); }
    ref(ref&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
    ref& operator=(ref other) noexcept {
        std::swap(node_, other.node_);
        return *this;
    }
    ~ref() { detail::release(node_); }

    T* get() const noexcept { return static_cast<T*>(node_); }
    T& operator*() const noexcept { return *get(); }
    T* operator->() const noexcept { return get(); }
    explicit operator bool() const noexcept { return node_ != nullptr; }

    bool operator==(const node* other) const noexcept { return node_ == other; }
    template <class Other>
    bool operator==(const ref<Other>& other) const noexcept {
        return node_ == static_cast<const node*>(other.get());
    }

private:
    node* node_ = nullptr;
};

}  // namespace model
}  // namespace polyglot

#endif
