"""Written by tools/generate_hooks.py. A row has bases, a base whose hooks they share, and more hooks."""

HOOK_LISTS: tuple[tuple[str, str, str], ...] = (
    ("""abc.ABC collections.abc.AsyncIterable collections.abc.AsyncIterator collections.abc.Awaitable
     collections.abc.Buffer collections.abc.Callable collections.abc.Collection collections.abc.Container
     collections.abc.Hashable collections.abc.Iterable collections.abc.Iterator collections.abc.Reversible
     collections.abc.Sized contextlib.AbstractAsyncContextManager contextlib.AbstractContextManager
     typing.Collection typing.Iterable typing.Iterator typing.Reversible typing_extensions.Collection
     typing_extensions.Iterable typing_extensions.Iterator typing_extensions.Reversible""",
     "",
     "_abc_impl"),
    ("abc.ABCMeta",
     "builtins.type",
     "_abc_caches_clear _abc_registry_clear _dump_registry register"),
    ("""abc.abstractclassmethod abc.abstractstaticmethod builtins.classmethod builtins.enumerate builtins.filter
     builtins.map builtins.object builtins.reversed builtins.staticmethod builtins.super builtins.zip enum.member
     enum.nonmember msgspec.Struct threading.local types.SimpleNamespace""",
     "",
     ""),
    ("abc.abstractproperty builtins.property",
     "",
     "deleter fdel fget fset getter setter"),
    ("ast.NodeTransformer ast.NodeVisitor",
     "",
     "generic_visit visit visit_* visit_Constant"),
    ("""builtins.ArithmeticError builtins.AssertionError builtins.BaseException builtins.BufferError
     builtins.BytesWarning builtins.DeprecationWarning builtins.EOFError builtins.EncodingWarning
     builtins.Exception builtins.FloatingPointError builtins.FutureWarning builtins.GeneratorExit
     builtins.ImportWarning builtins.IndexError builtins.KeyError builtins.KeyboardInterrupt builtins.LookupError
     builtins.MemoryError builtins.NotImplementedError builtins.OverflowError builtins.PendingDeprecationWarning
     builtins.PythonFinalizationError builtins.RecursionError builtins.ReferenceError builtins.ResourceWarning
     builtins.RuntimeError builtins.RuntimeWarning builtins.StopAsyncIteration builtins.SyntaxWarning
     builtins.SystemError builtins.TypeError builtins.UnicodeError builtins.UnicodeWarning builtins.UserWarning
     builtins.ValueError builtins.Warning builtins.ZeroDivisionError django.core.exceptions.AppRegistryNotReady
     django.core.exceptions.BadRequest django.core.exceptions.DisallowedHost
     django.core.exceptions.DisallowedRedirect django.core.exceptions.EmptyResultSet
     django.core.exceptions.FieldDoesNotExist django.core.exceptions.FieldError
     django.core.exceptions.FieldFetchBlocked django.core.exceptions.FullResultSet
     django.core.exceptions.ImproperlyConfigured django.core.exceptions.MiddlewareNotUsed
     django.core.exceptions.MultipleObjectsReturned django.core.exceptions.ObjectNotUpdated
     django.core.exceptions.PermissionDenied django.core.exceptions.RequestAborted
     django.core.exceptions.RequestDataTooBig django.core.exceptions.SuspiciousFileOperation
     django.core.exceptions.SuspiciousMultipartForm django.core.exceptions.SuspiciousOperation
     django.core.exceptions.SynchronousOnlyOperation django.core.exceptions.TooManyFieldsSent
     django.core.exceptions.TooManyFilesSent django.core.exceptions.ViewDoesNotExist
     django.core.management.CommandError django.core.management.ImproperlyConfigured
     django.core.management.base.CommandError django.core.management.base.ImproperlyConfigured
     django.core.management.base.RemovedInDjango41Warning django.core.management.base.SystemCheckError
     django.db.DataError django.db.DatabaseError django.db.Error django.db.IntegrityError django.db.InterfaceError
     django.db.InternalError django.db.NotSupportedError django.db.OperationalError django.db.ProgrammingError
     django.db.models.ProtectedError django.db.models.RestrictedError django.db.utils.ConnectionDoesNotExist
     django.db.utils.DataError django.db.utils.DatabaseError django.db.utils.Error
     django.db.utils.ImproperlyConfigured django.db.utils.IntegrityError django.db.utils.InterfaceError
     django.db.utils.InternalError django.db.utils.NotSupportedError django.db.utils.OperationalError
     django.db.utils.ProgrammingError django.http.BadHeaderError django.http.Http404
     django.http.RawPostDataException django.template.ContextPopException django.template.TemplateDoesNotExist
     django.template.TemplateSyntaxError django.urls.NoReverseMatch django.urls.Resolver404
     threading.BrokenBarrierError threading.ThreadError""",
     "",
     "add_note args with_traceback"),
    ("builtins.AttributeError",
     "builtins.NameError",
     "obj"),
    ("builtins.BaseExceptionGroup builtins.ExceptionGroup",
     "builtins.ArithmeticError",
     "derive exceptions message split subgroup"),
    ("""builtins.BlockingIOError builtins.BrokenPipeError builtins.ChildProcessError builtins.ConnectionAbortedError
     builtins.ConnectionError builtins.ConnectionRefusedError builtins.ConnectionResetError
     builtins.EnvironmentError builtins.FileExistsError builtins.FileNotFoundError builtins.IOError
     builtins.InterruptedError builtins.IsADirectoryError builtins.NotADirectoryError builtins.OSError
     builtins.PermissionError builtins.ProcessLookupError builtins.TimeoutError django.http.UnreadablePostError""",
     "builtins.ArithmeticError",
     "characters_written errno filename filename2 strerror"),
    ("builtins.ImportError builtins.ModuleNotFoundError",
     "builtins.NameError",
     "msg name_from path"),
    ("builtins.IndentationError builtins.SyntaxError builtins.TabError",
     "builtins.ArithmeticError",
     "_metadata end_lineno end_offset filename lineno msg offset print_file_and_line text"),
    ("builtins.NameError builtins.UnboundLocalError",
     "builtins.ArithmeticError",
     "name"),
    ("builtins.StopIteration",
     "builtins.ArithmeticError",
     "value"),
    ("builtins.SystemExit",
     "builtins.ArithmeticError",
     "code"),
    ("builtins.UnicodeDecodeError builtins.UnicodeEncodeError builtins.UnicodeTranslateError",
     "builtins.ArithmeticError",
     "encoding end object reason start"),
    ("builtins.bool builtins.int",
     "",
     "as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag is_integer numerator real to_bytes"),
    ("builtins.bytearray",
     "builtins.bytes",
     "append clear copy extend insert pop remove resize reverse"),
    ("builtins.bytes",
     "builtins.tuple",
     """capitalize center decode endswith expandtabs find fromhex hex isalnum isalpha isascii isdigit islower isspace
     istitle isupper join ljust lower lstrip maketrans partition removeprefix removesuffix replace rfind rindex
     rjust rpartition rsplit rstrip split splitlines startswith strip swapcase title translate upper zfill"""),
    ("builtins.complex",
     "",
     "conjugate from_number imag real"),
    ("builtins.dict typing.Dict typing.TypedDict typing_extensions.Dict typing_extensions.TypedDict",
     "",
     "clear copy fromkeys get items keys pop popitem setdefault update values"),
    ("builtins.float",
     "builtins.complex",
     "as_integer_ratio fromhex hex is_integer"),
    ("builtins.frozenset typing.FrozenSet typing_extensions.FrozenSet",
     "",
     "copy difference intersection isdisjoint issubset issuperset symmetric_difference union"),
    ("builtins.list typing.List typing_extensions.List",
     "builtins.tuple",
     "append clear copy extend insert pop remove reverse sort"),
    ("builtins.memoryview",
     "builtins.tuple",
     """_from_flags c_contiguous cast contiguous f_contiguous format hex itemsize nbytes ndim obj readonly release
     shape strides suboffsets tobytes tolist toreadonly"""),
    ("builtins.range",
     "builtins.tuple",
     "start step stop"),
    ("builtins.set typing.Set typing_extensions.Set",
     "builtins.frozenset",
     "add clear difference_update discard intersection_update pop remove symmetric_difference_update update"),
    ("builtins.slice",
     "",
     "indices start step stop"),
    ("builtins.str typing.Text typing_extensions.Text",
     "builtins.tuple",
     """capitalize casefold center encode endswith expandtabs find format format_map isalnum isalpha isascii isdecimal
     isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip maketrans
     partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines
     startswith strip swapcase title translate upper zfill"""),
    ("builtins.tuple typing.NamedTuple typing.Tuple typing_extensions.NamedTuple typing_extensions.Tuple",
     "",
     "count index"),
    ("builtins.type",
     "",
     "mro"),
    ("collections.ChainMap typing.ChainMap typing_extensions.ChainMap",
     "builtins.dict",
     "_abc_impl maps new_child parents"),
    ("collections.Counter typing.Counter typing_extensions.Counter",
     "builtins.dict",
     "_keep_positive elements most_common subtract total"),
    ("collections.OrderedDict typing.OrderedDict typing_extensions.OrderedDict",
     "builtins.dict",
     "move_to_end"),
    ("collections.UserDict",
     "builtins.dict",
     "_abc_impl data"),
    ("collections.UserList",
     "builtins.list",
     "_abc_impl data"),
    ("collections.UserString",
     "builtins.str",
     "_abc_impl data"),
    ("collections.abc.AsyncGenerator",
     "abc.ABC",
     "aclose asend athrow"),
    ("collections.abc.ByteString typing.ByteString",
     "collections.abc.Sequence",
     "_removal_version"),
    ("collections.abc.Coroutine collections.abc.Generator typing.Generator typing_extensions.Generator",
     "abc.ABC",
     "close send throw"),
    ("""collections.abc.ItemsView collections.abc.KeysView typing.ItemsView typing.KeysView
     typing_extensions.ItemsView typing_extensions.KeysView""",
     "collections.abc.Set",
     "_mapping"),
    ("collections.abc.Mapping typing.Mapping typing_extensions.Mapping",
     "abc.ABC",
     "get items keys values"),
    ("collections.abc.MappingView collections.abc.ValuesView typing.ValuesView typing_extensions.ValuesView",
     "abc.ABC",
     "_mapping"),
    ("collections.abc.MutableMapping typing.MutableMapping typing_extensions.MutableMapping",
     "collections.abc.Mapping",
     "clear pop popitem setdefault update"),
    ("collections.abc.MutableSequence typing.MutableSequence typing_extensions.MutableSequence",
     "collections.abc.Sequence",
     "append clear extend insert pop remove reverse"),
    ("collections.abc.MutableSet typing.MutableSet typing_extensions.MutableSet",
     "collections.abc.Set",
     "add clear discard pop remove"),
    ("collections.abc.Sequence typing.Sequence typing_extensions.Sequence",
     "builtins.tuple",
     "_abc_impl"),
    ("collections.abc.Set typing.AbstractSet typing_extensions.AbstractSet",
     "abc.ABC",
     "_from_iterable _hash isdisjoint"),
    ("collections.defaultdict typing.DefaultDict typing_extensions.DefaultDict",
     "builtins.dict",
     "default_factory"),
    ("collections.deque typing.Deque typing_extensions.Deque",
     "builtins.tuple",
     "append appendleft clear copy extend extendleft insert maxlen pop popleft remove reverse rotate"),
    ("contextlib.AsyncExitStack",
     "abc.ABC",
     """_create_async_cb_wrapper _create_async_exit_wrapper _create_cb_wrapper _create_exit_wrapper _exit_callbacks
     _push_async_cm_exit _push_cm_exit _push_exit_callback aclose callback enter_async_context enter_context
     pop_all push push_async_callback push_async_exit"""),
    ("contextlib.ContextDecorator",
     "",
     "_recreate_cm"),
    ("contextlib.ExitStack",
     "abc.ABC",
     """_create_cb_wrapper _create_exit_wrapper _exit_callbacks _push_cm_exit _push_exit_callback callback close
     enter_context pop_all push"""),
    ("contextlib.aclosing contextlib.closing",
     "abc.ABC",
     "thing"),
    ("contextlib.chdir",
     "abc.ABC",
     "_old_cwd path"),
    ("contextlib.nullcontext",
     "abc.ABC",
     "enter_result"),
    ("contextlib.redirect_stderr contextlib.redirect_stdout",
     "abc.ABC",
     "_new_target _old_targets _stream"),
    ("contextlib.suppress",
     "abc.ABC",
     "_exceptions"),
    ("""django.contrib.auth.base_user.AbstractBaseUser django.contrib.auth.models.AbstractBaseUser
     django.contrib.auth.models.AbstractUser django.contrib.auth.models.PermissionsMixin""",
     "django.db.models.Model",
     """EMAIL_FIELD Meta REQUIRED_FIELDS USERNAME_FIELD _get_session_auth_hash _legacy_get_session_auth_hash _password
     acheck_password aget_all_permissions aget_group_permissions aget_user_permissions ahas_module_perms ahas_perm
     ahas_perms backend check_password date_joined email email_user first_name get_all_permissions
     get_email_field_name get_full_name get_group_permissions get_next_by_date_joined get_previous_by_date_joined
     get_session_auth_fallback_hash get_session_auth_hash get_short_name get_user_permissions get_username groups
     has_module_perms has_perm has_perms has_usable_password is_active is_anonymous is_authenticated is_staff
     is_superuser last_login last_name normalize_username password resolve set_password set_unusable_password
     setter user_permissions username username_validator"""),
    ("""django.contrib.auth.base_user.BaseUserManager django.contrib.auth.models.BaseUserManager
     django.contrib.auth.models.EmptyManager django.contrib.auth.models.GroupManager
     django.contrib.auth.models.PermissionManager django.contrib.auth.models.UserManager django.db.models.Manager
     django.db.models.base.Manager django.db.models.manager.BaseManager django.db.models.manager.EmptyManager
     django.db.models.manager.Manager""",
     "",
     """BaseManager _acreate_user _apply_rel_filters _built_with_as_manager _constructor_args _create_user
     _create_user_object _db _get_queryset_methods _hints _insert _meta _queryset_class _set_creation_counter
     _update aaggregate abulk_create abulk_update acontains acount acreate acreate_superuser acreate_user aearliest
     aexists aexplain afirst aget aget_by_natural_key aget_or_create aggregate ain_bulk aiterator alast alatest
     alias all annotate append aupdate aupdate_or_create auto_created bulk_create bulk_update check clear_cache
     complex_filter contains contribute_to_class count create create_superuser create_user creation_counter dates
     datetimes db db_manager deconstruct defer difference distinct earliest exception exclude exists explain extra
     fetch_mode filter first from_queryset get get_by_natural_key get_current get_for_id get_for_model
     get_for_models get_or_create get_queryset in_bulk intersection iterator last latest log_action log_actions
     make_random_password model name none normalize_email only order_by prefetch_related raw reverse
     select_for_update select_related union update update_or_create use_in_migrations using values values_list
     with_perm"""),
    ("django.contrib.auth.models.ContentType",
     "django.db.models.Model",
     """app_label app_labeled_name get_all_objects_for_this_type get_object_for_this_type id model model_class name
     permission_set"""),
    ("django.contrib.auth.models.Group",
     "django.db.models.Model",
     "id name permissions user_set"),
    ("django.contrib.auth.models.Permission",
     "django.db.models.Model",
     "codename content_type content_type_id group_set id name user_perm_str user_set"),
    ("django.contrib.auth.models.User",
     "django.contrib.auth.base_user.AbstractBaseUser",
     "id"),
    ("django.contrib.sites.managers.CurrentSiteManager",
     "django.contrib.auth.base_user.BaseUserManager",
     "_check_field_name _get_field_name"),
    ("""django.contrib.staticfiles.testing.LiveServerTestCase
     django.contrib.staticfiles.testing.StaticLiveServerTestCase django.test.LiveServerTestCase
     django.test.testcases.LiveServerTestCase rest_framework.test.APILiveServerTestCase""",
     "django.test.TransactionTestCase",
     """_create_server_thread _live_server_modified_settings _make_connections_override _start_server_thread
     _tearDownClassInternal _terminate_thread allowed_host host live_server_url port server_thread
     server_thread_class static_handler"""),
    ("django.core.exceptions.ObjectDoesNotExist django.db.models.ObjectDoesNotExist",
     "builtins.ArithmeticError",
     "silent_variable_failure"),
    ("django.core.exceptions.ValidationError django.forms.ValidationError",
     "builtins.SystemExit",
     "error_dict error_list message message_dict messages params update_error_dict"),
    ("django.db.models.Choices django.db.models.enums.Choices",
     "enum.Enum",
     "_label_ _value2label_map_ choices do_not_call_in_templates label labels names values"),
    ("django.db.models.IntegerChoices django.db.models.enums.IntegerChoices",
     "enum.IntEnum",
     "_label_ _value2label_map_ choices do_not_call_in_templates label labels names values"),
    ("django.db.models.Model django.db.models.base.Model",
     "",
     """DoesNotExist MultipleObjectsReturned NotUpdated _assign_returned_values _base_manager
     _check_column_name_clashes _check_composite_pk _check_constraints _check_db_table_comment _check_default_pk
     _check_field_name_clashes _check_fields _check_id_field _check_index_together _check_indexes
     _check_local_fields _check_long_column_names _check_m2m_through_same_relationship _check_managers _check_model
     _check_model_name_db_lookup_clashes _check_ordering _check_property_name_related_field_accessor_clashes
     _check_related_fields _check_single_primary_key _check_swappable _check_unique_together _default_manager
     _do_insert _do_update _get_FIELD_display _get_expr_references _get_field_expression_map _get_field_value_map
     _get_next_or_previous_by_FIELD _get_next_or_previous_in_order _get_pk_val _get_unique_checks _is_pk_set _meta
     _order _parse_save_params _perform_date_checks _perform_unique_checks _prefetched_objects_cache _prepare
     _prepare_related_fields_for_save _save_parents _save_table _set_pk_val _state _sticky_filter
     _validate_force_insert add_to_class adelete arefresh_from_db asave check clean clean_fields date_error_message
     delete field from_db full_clean get get_*_display get_*_order get_absolute_url get_constraints
     get_deferred_fields get_next_by_* get_prefetch_queryset get_prefetch_querysets get_previous_by_*
     get_session_store_class items natural_key number objects pk prepare_database_save query refresh_from_db
     related_model save save_base serializable_value set_*_order startswith unique_error_message
     validate_constraints validate_unique values"""),
    ("django.db.models.QuerySet django.db.models.query.QuerySet",
     "",
     """_add_hints _annotate _avoid_cloning _batched_insert _chain _check_bulk_create_options _check_operator_queryset
     _check_ordering_first_last_queryset_aggregation _clear_ordering_in_combined_queries _clone _cloning_enabled
     _combinator_query _db _defer_next_filter _deferred_filter _disable_cloning _earliest _enable_cloning
     _extract_model_params _fetch_all _fetch_mode _fields _filter_or_exclude _filter_or_exclude_inplace _for_write
     _handle_order_with_respect_to _has_filters _hints _insert _iterable_class _iterator _known_related_objects
     _merge_known_related_objects _merge_sanity_check _next_is_sticky _not_support_combined_queries _prefetch_done
     _prefetch_related_lookups _prefetch_related_objects _prepare_for_bulk_create _query _raw_delete _result_cache
     _sticky_filter _update _validate_values_are_expressions _values aaggregate abulk_create abulk_update acontains
     acount acreate adelete aearliest aexists aexplain afirst aget aget_or_create aggregate ain_bulk aiterator
     alast alatest alias all annotate as_manager aupdate aupdate_or_create bulk_create bulk_update columns
     complex_filter contains count create dates datetimes db defer delete difference distinct earliest exclude
     exists explain extra fetch_mode filter first get get_or_create in_bulk intersection iterator last latest model
     model_fields none only order_by ordered prefetch_related query raw resolve_expression resolve_model_init_order
     reverse select_for_update select_related totally_ordered union update update_or_create using values
     values_list"""),
    ("django.db.models.TextChoices django.db.models.enums.TextChoices",
     "enum.StrEnum",
     "_label_ _value2label_map_ choices do_not_call_in_templates label labels names values"),
    ("django.template.VariableDoesNotExist",
     "builtins.ArithmeticError",
     "msg params"),
    ("django.test.SimpleTestCase django.test.testcases.SimpleTestCase rest_framework.test.APISimpleTestCase",
     "unittest.TestCase",
     """_add_databases_failures _assertFooMessage _assert_contains _assert_form_error _assert_raises_or_warns_cm
     _assert_template_used _check_test_client_response _cls_modified_context _cls_overridden_context
     _disallowed_connection_methods _disallowed_database_msg _form_repr _get_template_used _modified_settings
     _overridden_settings _post_teardown _pre_setup _pre_setup_ran_eagerly _remove_databases_failures
     _screenshot_case _screenshot_name _setup_and_call _text_repr _validate_databases alias assertContains
     assertFieldOutput assertFormError assertFormSetError assertFormsetError assertHTMLEqual assertHTMLNotEqual
     assertInHTML assertJSONEqual assertJSONNotEqual assertNotContains assertNotInHTML assertRaisesMessage
     assertRedirects assertTemplateNotUsed assertTemplateUsed assertURLEqual assertWarnsMessage assertXMLEqual
     assertXMLNotEqual async_client_class client_class connection databases ensure_connection
     ensure_connection_patch_method modify_settings serialized_rollback settings tags"""),
    ("django.test.TestCase django.test.testcases.TestCase rest_framework.test.APITestCase",
     "django.test.TransactionTestCase",
     """_databases_support_savepoints _databases_support_transactions _enter_atomics _rollback_atomics
     _should_check_constraints atomics captureOnCommitCallbacks cls_atomics setUpTestData"""),
    ("""django.test.TransactionTestCase django.test.testcases.TransactionTestCase
     rest_framework.test.APITransactionTestCase""",
     "django.test.SimpleTestCase",
     """_available_apps_calls_balanced _databases_names _fixture_setup _fixture_teardown _reset_sequences
     _should_reload_connections assertNumQueries assertQuerySetEqual assertQuerysetEqual available_apps fixtures
     reset_sequences"""),
    ("django.views.View",
     "",
     """_allowed_methods as_view delete dispatch get head http_method_names http_method_not_allowed options patch post
     put request setup trace view_is_async"""),
    ("django:backend",
     "",
     """aauthenticate aget_all_permissions aget_group_permissions aget_user aget_user_permissions ahas_module_perms
     ahas_perm authenticate clean_username get_all_permissions get_group_permissions get_user get_user_permissions
     has_module_perms has_perm with_perm"""),
    ("django:converter",
     "",
     "regex to_python to_url update"),
    ("django:middleware",
     "",
     """async_capable process_exception process_request process_response process_template_response process_view
     sync_capable"""),
    ("django:router",
     "",
     """_router_func _routers allow_migrate allow_migrate_model allow_relation db_for_read db_for_write
     get_migratable_models routers"""),
    ("django:validator",
     "",
     "get get_help_text password_changed validate"),
    ("enum.Enum enum.ReprEnum",
     "enum.auto",
     """_add_alias_ _add_member_ _add_value_alias_ _boundary_ _check_for_existing_members_ _convert_ _create_
     _find_data_repr_ _find_data_type_ _find_new_ _generate_next_value_ _get_mixins_ _hashable_values_ _member_map_
     _member_names_ _member_type_ _missing_ _name_ _new_member_ _unhashable_values_ _unhashable_values_map_
     _use_args_ _value2member_map_ _value_ _value_repr_ name"""),
    ("enum.EnumCheck",
     "enum.StrEnum",
     "CONTINUOUS NAMED_FLAGS UNIQUE"),
    ("enum.EnumDict",
     "builtins.dict",
     "_auto_called _cls_name _generate_next_value _ignore _last_values _member_names member_names"),
    ("enum.EnumMeta enum.EnumType",
     "builtins.type",
     """_add_member_ _check_for_existing_members_ _convert_ _create_ _find_data_repr_ _find_data_type_ _find_new_
     _get_mixins_ _hashable_values_ _member_map_ _member_names_ _member_type_ _missing_ _new_member_
     _unhashable_values_ _value2member_map_"""),
    ("enum.Flag",
     "enum.Enum",
     """_all_bits_ _flag_mask_ _get_value _inverted_ _iter_member_ _iter_member_by_def_ _iter_member_by_value_
     _numeric_repr_ _singles_mask_"""),
    ("enum.FlagBoundary",
     "enum.StrEnum",
     "CONFORM EJECT KEEP STRICT"),
    ("enum.IntEnum",
     "enum.Enum",
     "as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag is_integer numerator real to_bytes"),
    ("enum.IntFlag",
     "enum.IntEnum",
     """_all_bits_ _flag_mask_ _get_value _inverted_ _iter_member_ _iter_member_by_def_ _iter_member_by_value_
     _numeric_repr_ _singles_mask_"""),
    ("enum.StrEnum",
     "builtins.str",
     """_add_alias_ _add_member_ _add_value_alias_ _boundary_ _check_for_existing_members_ _convert_ _create_
     _find_data_repr_ _find_data_type_ _find_new_ _generate_next_value_ _get_mixins_ _hashable_values_ _member_map_
     _member_names_ _member_type_ _missing_ _name_ _new_member_ _unhashable_values_ _unhashable_values_map_
     _use_args_ _value2member_map_ _value_ _value_repr_ name value"""),
    ("enum.auto",
     "",
     "value"),
    ("enum.property",
     "abc.abstractproperty",
     "_attr_type _cls_type clsname member name overwrite_doc"),
    ("enum.verify",
     "",
     "checks"),
    ("json.JSONDecodeError json.decoder.JSONDecodeError",
     "builtins.ArithmeticError",
     "doc msg pos"),
    ("json.JSONDecoder json.decoder.JSONDecoder",
     "",
     "decode raw_decode scan_once"),
    ("json.JSONEncoder json.encoder.JSONEncoder",
     "",
     """allow_nan check_circular default encode ensure_ascii indent item_separator iterencode key_separator skipkeys
     sort_keys"""),
    ("json.encoder.c_make_encoder",
     "",
     "default encoder indent item_separator key_separator markers skipkeys sort_keys"),
    ("logging:filter-or-formatter",
     "",
     """_style converter datefmt default_msec_format default_time_format filter format formatException formatMessage
     formatStack formatTime name nlen usesTime"""),
    ("pydantic.BaseModel pydantic.main.BaseModel",
     "sqlmodel.main.BaseModel",
     "_check_frozen"),
    ("pydantic.BaseSettings pydantic.env_settings.BaseSettings",
     "pydantic.env_settings.BaseModel",
     "_build_values"),
    ("pydantic.RootModel pydantic.root_model.RootModel",
     "pydantic_settings.main.BaseModel",
     "root"),
    ("""pydantic.env_settings.BaseModel pydantic.generics.BaseModel pydantic.generics.GenericModel
     pydantic.v1.BaseModel pydantic.v1.generics.BaseModel pydantic.v1.generics.GenericModel
     pydantic.v1.main.BaseModel""",
     "abc.ABC",
     """Config _calculate_keys _copy_and_set_values _decompose_class _enforce_dict_if_root _get_value
     _init_private_attributes _iter construct copy dict from_orm json parse_file parse_obj parse_raw schema
     schema_json update_forward_refs validate"""),
    ("pydantic.v1.BaseSettings",
     "pydantic.BaseSettings",
     "case_sensitive env_prefix get_field_info json_loads"),
    ("pydantic_settings.BaseSettings pydantic_settings.main.BaseSettings",
     "pydantic_settings.main.BaseModel",
     """_settings_build_values _settings_init_sources _settings_log_debug _settings_restore_init_kwarg_names
     _settings_warn_unused_config_keys settings_cached settings_clear_cache settings_customise_sources"""),
    ("pydantic_settings.CliMutuallyExclusiveGroup",
     "abc.ABC",
     """_calculate_keys _collect_bases_data _copy_and_set_values _get_value _iter _setattr_handler construct copy dict
     from_orm json model_computed_fields model_config model_construct model_copy model_dump model_dump_json
     model_extra model_fields model_fields_set model_json_schema model_parametrized_name model_post_init
     model_rebuild model_validate model_validate_json model_validate_strings parse_file parse_obj parse_raw
     register schema schema_json update_forward_refs validate"""),
    ("pydantic_settings.main.BaseModel",
     "pydantic_settings.CliMutuallyExclusiveGroup",
     "_check_frozen"),
    ("rest_framework.test.URLPatternsTestCase",
     "django.test.SimpleTestCase",
     "_module _module_urlpatterns _override urlpatterns"),
    ("""sqlalchemy.orm.DeclarativeBase sqlalchemy.orm.DeclarativeBaseNoMeta sqlalchemy.orm.decl_api.DeclarativeBase
     sqlalchemy.orm.decl_api.DeclarativeBaseNoMeta""",
     "",
     """_assert_dc_arguments _configs _sa_apply_dc_transforms _sa_decl_prepare _sa_registry _stateful metadata
     registry setter type_annotation_map"""),
    ("sqlmodel.SQLModel sqlmodel.main.SQLModel",
     "sqlmodel.main.BaseModel",
     "_sa_registry _set_validated_attribute metadata sqlmodel_update"),
    ("sqlmodel.main.BaseModel",
     "pydantic_settings.CliMutuallyExclusiveGroup",
     "Config _decompose_class _enforce_dict_if_root _init_private_attributes"),
    ("threading.Barrier",
     "",
     """_action _break _cond _count _enter _exit _parties _release _state _timeout _wait abort broken n_waiting
     parties reset wait"""),
    ("threading.BoundedSemaphore",
     "threading.Semaphore",
     "_initial_value"),
    ("threading.Condition",
     "",
     """_acquire_restore _at_fork_reinit _is_owned _lock _release_save _waiters notify notifyAll notify_all wait
     wait_for"""),
    ("threading.Event",
     "",
     "_at_fork_reinit _cond _flag clear isSet is_set set wait"),
    ("threading.ExceptHookArgs",
     "builtins.tuple",
     "exc_traceback exc_type exc_value n_fields n_sequence_fields n_unnamed_fields thread"),
    ("threading.Lock",
     "",
     "_at_fork_reinit acquire acquire_lock locked locked_lock release release_lock"),
    ("threading.Semaphore",
     "",
     "_cond _value acquire release"),
    ("threading.Thread",
     "",
     """_after_fork _args _bootstrap _bootstrap_inner _context _daemonic _delete _handle _ident _initialized
     _invoke_excepthook _is_stopped _kwargs _name _native_id _os_thread_handle _reset_internal_locks _set_ident
     _set_native_id _set_os_name _set_tstate_lock _started _stop _target _tstate_lock _wait_for_tstate_lock daemon
     getName ident isDaemon is_alive join name native_id run setDaemon setName start"""),
    ("threading.Timer",
     "threading.Thread",
     "args cancel finished function interval kwargs"),
    ("typing.TypeAliasType",
     "",
     "evaluate_value"),
    ("typing.TypeVarTuple",
     "",
     "evaluate_default has_default"),
    ("unittest.FunctionTestCase unittest.case.FunctionTestCase",
     "unittest.TestCase",
     "_description _setUpFunc _tearDownFunc _testFunc"),
    ("unittest.IsolatedAsyncioTestCase unittest.async_case.IsolatedAsyncioTestCase",
     "unittest.TestCase",
     """_asyncioRunner _asyncioTestContext _callAsync _callMaybeAsync _setupAsyncioRunner _tearDownAsyncioRunner
     addAsyncCleanup asyncSetUp asyncTearDown enterAsyncContext loop_factory"""),
    ("unittest.TestCase unittest.async_case.TestCase unittest.case.TestCase",
     "",
     """_addDuration _addExpectedFailure _addUnexpectedSuccess _assertNotWarns _baseAssertEqual _callCleanup
     _callSetUp _callTearDown _callTestMethod _classSetupFailed _class_cleanups _cleanups _deprecate _diffThreshold
     _formatMessage _getAssertEqualityFunc _outcome _subtest _tail_type_check _testMethodDoc _testMethodName
     _truncateMessage _type_equality_funcs addClassCleanup addCleanup addTypeEqualityFunc assertAlmostEqual
     assertAlmostEquals assertCountEqual assertDictContainsSubset assertDictEqual assertEndsWith assertEqual
     assertEquals assertFalse assertGreater assertGreaterEqual assertHasAttr assertIn assertIs assertIsInstance
     assertIsNone assertIsNot assertIsNotNone assertIsSubclass assertLess assertLessEqual assertListEqual
     assertLogs assertMultiLineEqual assertNoLogs assertNotAlmostEqual assertNotAlmostEquals assertNotEndsWith
     assertNotEqual assertNotEquals assertNotHasAttr assertNotIn assertNotIsInstance assertNotIsSubclass
     assertNotRegex assertNotRegexpMatches assertNotStartsWith assertRaises assertRaisesRegex assertRaisesRegexp
     assertRegex assertRegexpMatches assertSequenceEqual assertSetEqual assertStartsWith assertTrue
     assertTupleEqual assertWarns assertWarnsRegex assert_ countTestCases debug defaultTestResult doClassCleanups
     doCleanups enterClassContext enterContext fail failIf failIfAlmostEqual failIfEqual failUnless
     failUnlessAlmostEqual failUnlessEqual failUnlessRaises failureException id longMessage maxDiff run runTest
     setUp setUpClass shortDescription skipTest subTest tearDown tearDownClass tearDown_exceptions"""),
)  # fmt: skip
