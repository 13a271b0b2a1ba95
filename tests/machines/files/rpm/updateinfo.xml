<updates>
  <update type="security">
    <id>SECURITY-1</id>
    <pkglist><collection><package name="beta" epoch="2" version="2.0" release="1" arch="noarch"/></collection></pkglist>
  </update>
  <update type="bugfix">
    <id>BUGFIX-1</id>
    <pkglist><collection><package name="alpha" epoch="0" version="2.0" release="1" arch="noarch"/></collection></pkglist>
  </update>
</updates>
