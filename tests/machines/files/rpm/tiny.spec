# Tiny packages. `rpmbuild --define 'edition N'` builds version N.0 of each.
Name: alpha
Version: %{edition}.0
Release: 1
Summary: A package with a file, a further name and a dependency
License: CC0
BuildArch: noarch
AutoReqProv: no
Provides: first-letter = %{version}
Requires: alpha-libs
%description
%install
mkdir -p %{buildroot}/usr/bin
echo %{version} >%{buildroot}/usr/bin/alpha
%files
/usr/bin/alpha

%package libs
Summary: What alpha needs
%description libs
%files libs

%package -n beta
Summary: A package with an epoch and a weak dependency
Epoch: 2
Recommends: beta-extras
%description -n beta
%files -n beta

%package -n beta-extras
Summary: What beta recommends
%description -n beta-extras
%files -n beta-extras

%package -n gamma
Summary: A member of a group
%description -n gamma
%files -n gamma

%package -n rival
Summary: A package that conflicts
Conflicts: gamma
%description -n rival
%files -n rival

%package -n broken
Summary: A package that nobody can install
Requires: nothing-has-this
%description -n broken
%files -n broken
