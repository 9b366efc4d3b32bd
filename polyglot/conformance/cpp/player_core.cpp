// The operations of a script that need no generated type, and the program's input and output.
#include "player_core.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include <deque>

#include "../polyglot/replication.hpp"

namespace polyglot::conformance {

struct thrown {
    std::size_t binding;
};

inline document list_of(std::vector<document> items) { return {form::list, 0, {}, std::move(items)}; }
inline document bytes_of(std::span<const std::uint8_t> content) {
    return {form::bytes, 0, {content.begin(), content.end()}};
}

inline document document_of(const detail::shape& type, const void* value) {
    document made;
    detail::encoder writer;
    return writer.value(type, value, made) ? made : throw model_error(writer.refusal("a value"));
}

void read_value(const detail::shape& type, const document& from, void* value) {
    if (detail::decoder reader; !reader.value(type, from, value)) throw model_error(reader.refusal("the script"));
}

detail::held_value read_key(const detail::shape& type, const document& from) {
    return detail::stored_key(type, detail::parse_key(type, from.text).value());
}

document data_of(detail::subject object) { return *must(detail::encoder().save(object)).find("data"); }

class core final : public player {
public:
    explicit core(stage& typed) : stage_(typed) {}

    /// The entries of one operation of the script.
    document perform(const document& operation) {
        run({&operation, 1});
        return list_of(std::exchange(entries_, {}));
    }

    document number(model::node* at) override {
        if (at && !numbers_.contains(at)) subtree(detail::top_of(*at));
        return at ? document::integer(numbers_[at]) : document();
    }

    template <class Things>
    static auto& numbered(Things& things, const document& index) {
        return index.kind == form::natural && index.bits < things.size() ? things[static_cast<std::size_t>(index.bits)]
                                                                         : throw absent();
    }

    model::node& node_at(const document& index) override { return *numbered(nodes_, index); }

    /// Without nlohmann/json, the harness turns JSON into bytes and back.
    document saved(detail::subject object, const document& format) override {
        const result<document> save = detail::encoder().save(object);
        gave_json_ = format.text == "json";
#ifdef POLYGLOT_PLAYER_JSON
        if (gave_json_) return text_of(must(json_of(save)));
#endif
        return bytes_of(must(detail::pack(save)));
    }

private:
    static result<document> parsed(const document& save) {
#ifdef POLYGLOT_PLAYER_JSON
        if (save.is_text()) return read_json(save.text);
#endif
        return detail::unpack(content_of(save));
    }

    static std::vector<std::string> groups_of(const document& list) {
        std::vector<std::string> groups;
        for (const document& group : list.items) groups.push_back(group.text);
        return groups;
    }

    static load_mode mode_of(const document& patch) { return patch.bits ? load_mode::patch : load_mode::whole; }

    void run(arguments operations) {
        for (const document& operation : operations) {
            document entry;
            try {
                gave_json_ = false;
                document outcome = act(operation.items[0].text, arguments(operation.items).subspan(1));
                entry = list_of({text_of(gave_json_ ? "json" : "ok"), std::move(outcome)});
            } catch (const model_error& refusal) {
                entry = list_of({text_of("error"), text_of(name_of(refusal.reason()))});
            } catch (const thrown& source) {
                entry = list_of({text_of("thrown"), document::integer(source.binding)});
            } catch (const absent&) {
                entry = list_of({text_of("absent")});
            }
            gave_json_ = false;
            entries_.push_back(std::move(entry));
        }
    }

    /// Numbers a node and all below it, parents first, and lists them.
    std::vector<document> subtree(model::node& at) {
        if (numbers_.emplace(&at, nodes_.size()).second) nodes_.emplace_back(&at);
        std::vector<document> all{number(&at)};
        detail::for_each_child(at, [&](model::node& child) {
            for (document& below : subtree(child)) all.push_back(std::move(below));
        });
        return all;
    }

    document children_document(const field_info& field, const model::child_list& children) {
        document all = detail::no_children(field);
        for (const model::keyed_child& one : children) detail::add_child(all, one.key, number(one.child.get()));
        return all;
    }

    document stored(const model::event& heard, const void* value) {
        if (!value) return {};
        if (heard.field->holds == holds::value) return document_of(*heard.field->_shape, value);
        return children_document(*heard.field, detail::as<model::child_list>(value));
    }

    document bind(model::node& at, std::string_view verb, arguments given) {
        const std::vector<document>& rule = given.back().items;
        const auto hear = [this, &rule, index = bindings_.size(), times = rule[1].bits](model::event& heard) mutable {
            entries_.push_back(
                list_of({text_of("event"), document::integer(index), text_of(heard.name), number(heard.target),
                         number(heard.current), heard.field ? text_of(heard.field->name) : document(),
                         stored(heard, heard._previous), stored(heard, heard._value)}));
            if (!times) return;
            --times;
            run(rule[2].items);
            if (rule[3].text == "throw") throw thrown{index};
            if (rule[3].text == "stop") heard.stop();
            if (rule[3].text == "stop_now") heard.stop_now();
        };
        const model::timing when = rule[0].bits ? model::timing::immediate : model::timing::deferrable;
        if (verb == "bind") bindings_.push_back(at.bind(given[1].text, hear, when));
        if (verb == "bind_field") bindings_.push_back(at.bind_field(given[1].text, hear, when));
        if (verb == "bind_collection") {
            // A collection of values has no children to hear of.
            const model::child_field* const children = at.children_of(given[1].text);
            bindings_.push_back(children ? children->bind(given[2].text, hear, when) : model::binding());
        }
        return document::integer(bindings_.size() - 1);
    }

    model::child_list children_given(arguments items) {
        model::child_list all;
        for (const document& one : items) all.push_back({one.key, one.is_null() ? nullptr : &node_at(one)});
        return all;
    }

    status edit_children(model::child_field& field, std::string_view verb, arguments given) {
        const holds kind = field.describe().holds;
        if (verb == "clear" || (verb == "set" && given[0].is_null())) return field.try_replace({});
        if (verb == "set")
            return field.try_replace(children_given(kind == holds::child ? given : arguments(given[0].items)));
        const model::child_list item = children_given(given.subspan(1));
        if (kind == holds::child_array) {
            if (given[0].kind != form::natural || given[0].bits >= field.size() + (verb == "insert")) throw absent();
            return field.try_splice(static_cast<std::size_t>(given[0].bits), verb != "insert", item);
        }
        const std::string key = detail::parse_key(*field.describe()._shape->key, given[0].text).value().text;
        if (verb == "put") return field.try_put_key(key, item[0].child.get());
        return field.find_key(key) ? field.try_erase_key(key) : throw absent();
    }

    document on_field(model::node& at, std::string_view verb, arguments given) {
        const field_info& field = *at.describe().field(given[1].text);
        model::child_field* const children = at.children_of(field.name);
        if (verb == "get")
            return children ? children_document(field, children->list())
                            : document_of(*field._shape, detail::storage_in(at, field));
        children ? edit_children(*children, verb, given.subspan(2)).raise()
                 : stage_.edit_values(at, field, verb, given.subspan(2));
        return {};
    }

    document on_node(model::node& at, std::string_view verb, arguments given) {
        if (verb.starts_with("bind")) return bind(at, verb, given);
        if (verb == "where") {
            return list_of({number(at.parent()), number(at.root()), text_of(at.key()), text_of(at.collection()),
                            text_of(at.full_key()), text_of(at.path())});
        }
        if (verb == "nodes") return subtree(detail::top_of(at)), list_of(subtree(at));
        if (verb == "descend") return number(at.descend(given[1].text));
        if (verb == "copy") return number(model::copy(at).get());
        if (verb == "reset") return at.reset(), document();
        if (verb == "assign") return at.assign(node_at(given[1])), document();
        if (verb == "flush") return at.flush(), document();
        if (verb == "unlocked") return detail::scope_change({&at, false}), run(given[1].items), document();
        if (verb == "validate") {
            document all{form::list};
            for (const auto& [path, field, key] : at.validate())
                all.items.push_back(list_of({text_of(path), text_of(field), text_of(key)}));
            return all;
        }
        if (verb == "hash") return document::integer(must(model::content_hash(at, groups_of(given[1]))));
        if (verb == "save") return saved(detail::subject_of(at), given[1]);
        if (verb == "load")
            return detail::load_any(at, parsed(given[1]), mode_of(given[2]), nullptr).raise(), document();
        if (verb == "replicator") {
            return replicators_.push_back(must(model::replicator::create(at, groups_of(given[1])))),
                   document::integer(replicators_.size() - 1);
        }
        if (verb == "replica") return replicas_.emplace_back(at), document::integer(replicas_.size() - 1);
        return on_field(at, verb, given);
    }

    document on_model(std::string_view verb, arguments given) {
        if (verb == "new") return number(detail::make_node(stage_.type_named(given[0].text), true).get());
        if (verb == "deferred") return model::deferred(), run(given[0].items), document();
        if (verb == "unbind") return numbered(bindings_, given[0]).unbind(), document();
        if (verb == "snapshot") return bytes_of(must(numbered(replicators_, given[0]).snapshot()));
        if (verb == "apply") return numbered(replicas_, given[0]).apply(content_of(given[1])).raise(), document();
        if (verb == "delta") {
            const std::vector<std::uint8_t> message = must(numbered(replicators_, given[0]).delta());
            return message.empty() ? document() : bytes_of(message);
        }
        return on_node(node_at(given[0]), verb, given);
    }

    document act(std::string_view verb, arguments given) {
        if (verb == "from_save" || verb == "reload") {
            owned::heap objects;
            const struct_info& asked = stage_.type_named(given[0].text);
            void* const made = must(detail::create(asked, parsed(given[1]), objects));
            const detail::subject object{&asked._actual(made), made};
            if (verb == "from_save") return number(&detail::node_of(*object.type, made));
            if (!given[2].is_null()) detail::load_into(object, parsed(given[2]), mode_of(given[3]), &objects).raise();
            return saved(object, given[4]);
        }
        for (const char* const other : {"package", "attach", "convert", "fill", "link", "export"}) {
            if (verb == other) return stage_.typed(verb, given);
        }
        if constexpr (plays_model) return on_model(verb, given);
        throw absent();
    }

    stage& stage_;
    std::vector<model::ref<>> nodes_;
    std::map<const model::node*, std::size_t> numbers_;
    std::vector<model::binding> bindings_;
    std::vector<model::replicator> replicators_;
    std::deque<model::replica> replicas_;  ///< A listener may add one while another applies.
    std::vector<document> entries_;
    bool gave_json_ = false;
};

int stage::play() {
#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY), _setmode(_fileno(stdout), _O_BINARY);
#endif
    std::vector<std::uint8_t> bytes;
    for (std::uint8_t piece[1 << 16]; const std::size_t size = std::fread(piece, 1, sizeof piece, stdin);) {
        bytes.insert(bytes.end(), piece, piece + size);
    }
    const document script = *detail::unpack(bytes);
    document trace{form::list};
    core playing(*this);
    player_ = &playing;
    for (const document& operation : script.items) trace.items.push_back(playing.perform(operation));
    bytes = *detail::pack(std::move(trace));
    return std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size();
}

}  // namespace polyglot::conformance
