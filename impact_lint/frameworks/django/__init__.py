"""Django."""

from impact_lint.frameworks.django import apps, models, settings, signals, templates, urls
from impact_lint.link.framework import Framework
from impact_lint.link.vocabulary import Vocabulary, domains, words

FRAMEWORK = Framework(
    calls={**apps.CALLS, **models.CALLS, **settings.CALLS, **signals.CALLS, **templates.CALLS, **urls.CALLS},
    decorators={**apps.DECORATORS, **signals.DECORATORS, **templates.DECORATORS},
    wrappers=("django.utils.*", "django.views.*", "django.db.*", "django.test.*", "django.contrib.auth.decorators.*"),
    plain_bases=urls.BARE_VIEWS,
    packages=("django",),
    link_class=apps.link_class,
    link_file=apps.link_file,
    routing=urls.ROUTING,
    vocabulary=Vocabulary(
        model_bases=words(
            "django.db.models.Model django.db.models.base.Model django.contrib.gis.db.models.Model "
            "django.contrib.auth.models django.contrib.auth.base_user.AbstractBaseUser"
        ),
        user_models={"get_user_model": "django.contrib.auth.models.User"},
        managers=words("objects _default_manager _base_manager"),
        queries=words("get_object_or_404 get_list_or_404"),
        writes={"save": "saved", "update": "updated", "delete": "deleted", "bulk_update": "updated"}
        | {"create": "created", "bulk_create": "created", "get_or_create": "created", "update_or_create": "saved"},
        saved_by_hand=words("django"),
        model_signals={"pre_save": "save", "post_save": "save", "pre_delete": "delete", "post_delete": "delete"},
        transactions=words("atomic"),
        row_locks=words("select_for_update"),
        caches=words("cache_page"),
        view_bases=words("django.views django.contrib.auth.views"),
        handlers={"View": "", "form_valid": "post", "DeleteView": "get post delete"}
        | dict.fromkeys(("TemplateView", "ListView", "DetailView"), "get")
        | dict.fromkeys(("FormView", "CreateView", "UpdateView"), "get post"),
        method_limits={"require_GET": "GET", "require_safe": "GET", "require_POST": "POST", "require_http_methods": ""},
        dispatchers=words("dispatch test_func has_permission"),
        guard_attributes=words("permission_required"),
        guard_mixins=words("LoginRequiredMixin PermissionRequiredMixin UserPassesTestMixin"),
        non_guards=words(
            "cache_control never_cache sensitive_post_parameters sensitive_variables csrf_exempt login_not_required "
            "xframe_options_exempt"
        ),
        domains=domains(
            frontend="django.template django.shortcuts.render django.forms.widgets",
            db="django.db",
            auth="django.contrib.auth.authenticate django.contrib.auth.login django.contrib.auth.logout "
            "django.contrib.auth.hashers django.contrib.auth.backends django.contrib.auth.tokens",
            integrations="django.core.mail django.core.files.storage storages",
        ),
    ),
)
