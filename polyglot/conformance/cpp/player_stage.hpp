// The operations of a script that go through generated types.
#ifndef POLYGLOT_PLAYER_STAGE_HPP
#define POLYGLOT_PLAYER_STAGE_HPP

#include <deque>

#include "player_core.hpp"

namespace polyglot::conformance {

template <class T>
T value_of(const detail::shape& type, const document& from) {
    T value{};
    read_value(type, from, &value);
    return value;
}

template <class Member>
void edit_member(model::property& untyped, std::string_view verb, arguments given) {
    auto& member = static_cast<Member&>(untyped);
    const detail::shape& type = *member.describe()._shape;
    if (verb == "set") return void(member = value_of<typename Member::_held>(type, given[0]));
    if constexpr (requires { typename Member::mapped_type; }) {
        if (verb == "clear") return member.clear();
        const detail::held_value stored = read_key(*type.key, given[0]);
        const auto& key = detail::as<typename Member::key_type>(stored.get());
        if (verb == "put") return void(member[key] = value_of<typename Member::mapped_type>(*type.item, given[1]));
        member.contains(key) ? member.erase(key) : throw absent();
    } else if constexpr (requires { typename Member::value_type; }) {
        if (verb == "clear") return member.clear();
        if (given[0].kind != form::natural || given[0].bits >= member.size() + (verb == "insert")) throw absent();
        const auto index = static_cast<std::size_t>(given[0].bits);
        if (verb == "remove") return member.erase(index);
        const auto item = value_of<typename Member::value_type>(*type.item, given[1]);
        verb == "put" ? void(member[index] = item) : member.insert(index, item);
    }
}

template <class Package, class Schema>
class typed_stage final : public stage {
public:
    typed_stage(result<Package> (*open)(source, open_options),
                document (*follow)(typed_stage&, model::node&, std::string_view))
        : open_(open), follow_(follow) {}

    template <class T>
    document shown(const std::vector<T*>& targets) {
        document all{form::list};
        for (T* const target : targets) all.items.push_back(shown(target));
        return all;
    }

    template <class T>
    document shown(T* target) {
        if (!target) return {};
        if constexpr (detail::node_type<T>) {
            return player_->number(target);
        } else if constexpr (detail::object_type<T>) {
            return data_of(detail::subject_of(target));
        } else {
            // The link leads into the package that was attached, which need not be the latest.
            std::string path;
            for (const Package& one : packages_) path += one.path_of(target);
            return text_of(path);
        }
    }

private:
    /// What is done for each struct, by id.
    struct handlers {
        void* (*convert)(const Package&, std::string_view path, converter<Schema>&);
        void (*edit)(typed_stage&, model::node&, const field_info&, std::string_view verb, arguments);
    };

    template <class View>
    static void* convert(const Package& package, std::string_view path, converter<Schema>& through) {
        const View* const view = package.template find<View>(path);
        return view ? through(*view) : nullptr;
    }

    template <class View>
    static void edit([[maybe_unused]] typed_stage& self, [[maybe_unused]] model::node& owner,
                     [[maybe_unused]] const field_info& field, [[maybe_unused]] std::string_view verb,
                     [[maybe_unused]] arguments given) {
        using object = typename description<View>::object;
        if constexpr (detail::node_type<object>) {
            detail::for_each_member<View, object>([&](std::string_view name, auto pointer) {
                // Guards, not constness, refuse a script's writes to what is readonly.
                using member_type = std::remove_cvref_t<decltype(static_cast<object&>(owner).*pointer)>;
                [[maybe_unused]] auto& member = const_cast<member_type&>(static_cast<object&>(owner).*pointer);
                if (name != field.name) return;
                if constexpr (requires { typename member_type::_held; }) {
                    edit_member<member_type>(member, verb, given);
                } else if constexpr (requires { typename member_type::key_type; }) {
                    self.fill(member, given[0]);
                }
            });
        }
    }

    template <class... Views>
    static const handlers& handlers_of(const struct_info& type, type_list<Views...>) {
        static constexpr handlers all[] = {{convert<Views>, edit<Views>}..., {}};
        return all[type.id];
    }

    const Package& opened() const { return packages_.empty() ? throw absent() : packages_.back(); }

    template <class Key, class T, bool Stored>
    void fill(model::child_map<Key, T, Stored>& children, const document& paths) {
        std::vector<const typename T::_view*> views;
        for (const document& path : paths.items) views.push_back(opened().template find<typename T::_view>(path.text));
        children.fill(opened(), views);
    }

    const struct_info& type_at(std::size_t id) {
        if constexpr (std::is_same_v<typename Schema::types, type_list<>>) {
            throw absent();
        } else {
            return detail::registry_of<Schema>(typename Schema::types())[id];
        }
    }

    const struct_info& type_named(std::string_view wanted) override {
        for (std::size_t id = 0; Schema::type_names[id]; ++id) {
            if (Schema::type_names[id] == wanted) return type_at(id);
        }
        throw absent();
    }

    void edit_values(model::node& owner, const field_info& field, std::string_view verb, arguments given) override {
        handlers_of(owner.describe(), typename Schema::types()).edit(*this, owner, field, verb, given);
    }

    document typed(std::string_view verb, arguments given) override {
        if (verb == "package") {
            const auto bytes = content_of(given[0]);
            return packages_.push_back(must(open_(std::vector(bytes.begin(), bytes.end()), {}))), document();
        }
        if (verb == "convert" || verb == "export") {
            converter<Schema> through;
            for (std::size_t id = verb == "export" ? type_named(given[0].text).id : 0; Schema::type_names[id]; ++id) {
                void* const made = handlers_of(type_at(id), typename Schema::types())
                                       .convert(opened(), given[verb == "export"].text, through);
                if (!made) continue;
                const struct_info& type = type_at(id)._actual(made);
                return verb == "export" ? player_->saved({&type, made}, given[2])
                                        : player_->number(&detail::node_of(type, made));
            }
            throw absent();
        }
        if constexpr (plays_model) return on_node(player_->node_at(given[0]), verb, given);
        throw absent();
    }

    document on_node(model::node& at, std::string_view verb, arguments given) {
        if (verb == "link") return follow_(*this, at, given[1].text);
        verb == "attach" ? at.attach_package(opened())
                         : edit_values(at, *at.describe().field(given[1].text), verb, given.subspan(2));
        return {};
    }

    result<Package> (*open_)(source, open_options);
    document (*follow_)(typed_stage&, model::node&, std::string_view);
    std::deque<Package> packages_;
};

}  // namespace polyglot::conformance

#endif
